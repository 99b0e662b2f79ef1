"""The models whose concepts are the programs of a grammar."""
