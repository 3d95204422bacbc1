"""How results look: names, numbers, tables, plot style and page templates."""
