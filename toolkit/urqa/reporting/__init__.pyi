from .exports import latex_tables, markdown_tables

__all__ = ["latex_tables", "markdown_tables"]
