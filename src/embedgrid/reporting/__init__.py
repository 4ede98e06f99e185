"""The leaderboard, plots and the HTML page."""
