"""What Mafia and Werewolf share: a town executes by day, and a hidden pack kills by night."""
