COLUMNS = {"id", "total", "placed_at"}


def tidy(text):
    return " ".join(text.split()).lower()


def sort_column(text):
    name = tidy(text)
    return name if name in COLUMNS else "id"
