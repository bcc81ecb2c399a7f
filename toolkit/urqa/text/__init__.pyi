from .countries import find_countries, parse_countries, related
from .dates import MONTHS, Interval, find_dates, lifespan, parse_date
from .leads import lead_readings, life_years, stated_countries, stated_date, without_brackets
from .name_words import sex_by_pronouns, sex_of
from .names import name_tokens
from .relations import RELATIONS_FILE, Relation, relation_table
from .sentences import split_sentences
from .tables import compiled, read_toml
from .taggers import load_tagger, taggers_use_gpu
from .tokens import (
    WORD,
    article,
    find_words,
    has_words,
    paragraph_name,
    replace_words,
    stopwords,
    unaccented,
    unescape,
    words,
)

__all__ = [
    "MONTHS",
    "RELATIONS_FILE",
    "WORD",
    "Interval",
    "Relation",
    "article",
    "compiled",
    "find_countries",
    "find_dates",
    "find_words",
    "has_words",
    "lead_readings",
    "life_years",
    "lifespan",
    "load_tagger",
    "name_tokens",
    "paragraph_name",
    "parse_countries",
    "parse_date",
    "read_toml",
    "related",
    "relation_table",
    "replace_words",
    "sex_by_pronouns",
    "sex_of",
    "split_sentences",
    "stated_countries",
    "stated_date",
    "stopwords",
    "taggers_use_gpu",
    "unaccented",
    "unescape",
    "without_brackets",
    "words",
]
