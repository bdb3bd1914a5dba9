"""The evolved snake: what it senses, how it is evolved, and the champion."""
