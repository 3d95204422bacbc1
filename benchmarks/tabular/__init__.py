"""The Tabular pair on real tables, beside gradient boosting and RealMLP."""
