"""Every figure, shared by notebooks, experiments and reports."""
