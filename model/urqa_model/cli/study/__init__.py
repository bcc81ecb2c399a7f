"""`urqa-model study`: one module per paper."""

from urqa.cli import add_commands, new_app

group = add_commands(new_app("Repeat the experiments of a paper."), __name__)
