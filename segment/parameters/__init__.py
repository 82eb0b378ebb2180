"""The constants that were fitted or chosen by search. One set serves all images."""
