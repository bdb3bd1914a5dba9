"""Why a game was lost: its cause, the last defence, missed kills, and how the armies grew."""
