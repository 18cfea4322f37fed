"""The tools that make notebooks and a book out of the chapters. No chapter imports them."""
