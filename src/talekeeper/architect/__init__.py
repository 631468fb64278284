"""The only code that calls a model for memory. The model proposes, and code decides.

No module here loads a model library until a call is made.
"""
