"""Five sparring partners with five different plans, written on the kit.

`styles` says what each of them wants. The other modules are the skills that they all have.
"""
