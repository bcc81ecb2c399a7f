"""Data that people edit: sentence and question templates, prompts and the report page."""
