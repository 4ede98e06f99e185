"""Study folders, and the commands that run their stages for DVC."""
