"""Four sparring partners with four different plans, and the compiled toolkit that they share.

`styles` says what each of them wants. The other modules are the skills that they all have.
"""
