import re

def without_commas(text):
    return text.replace(",", "")

def numerals(text):
    return re.findall(r"\d+(?:\.\d+)?", text)

def context_numerals(context):
    return numerals(without_commas(context))

def priced(text):
    return bool(context_numerals(text))
