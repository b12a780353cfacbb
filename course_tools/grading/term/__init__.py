"""The folder that holds a term. All its tables and pages are made from its journal and rules."""
