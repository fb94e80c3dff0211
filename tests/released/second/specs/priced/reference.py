def priced(text):
    return bool(context_numerals(text))
