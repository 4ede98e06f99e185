"""The leaderboard, plots, the HTML page and MLflow."""
