"""What `grounded-agent check` tells: the summary, the printed report, the page and the baseline."""
