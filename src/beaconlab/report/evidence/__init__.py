"""The trials behind each sort of figure, with words that say how the figure comes from them."""
