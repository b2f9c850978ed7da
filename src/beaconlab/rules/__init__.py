"""Rules written as Python functions, and how they judge a trace. Any kind of world can use them."""
