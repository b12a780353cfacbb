"""Is anything left in the residual, and does the error that remains matter?"""
