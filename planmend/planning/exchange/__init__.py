"""Tasks and plans to and from unified-planning, which these modules import."""
