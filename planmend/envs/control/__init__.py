"""Physical control with time and energy budgets."""
