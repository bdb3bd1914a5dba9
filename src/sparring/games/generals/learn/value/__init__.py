"""The value net: it judges boards, and its bot plays towards the one that it likes best."""
