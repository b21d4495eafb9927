import pytest

pytestmark = pytest.mark.browser


def test_files_keep_their_encodings_and_outlive_a_change_of_source(app, write):
    source = write("a.fr", "Été\n".encode("cp1252"))
    app.open("new_run").upload(source).sees("a.fr is not valid utf-8")
    app.select("Encoding", "windows-1252").sees("1 segment was read")
    app.page.get_by_text("in files of their own").click()
    translations = [write("deepl.de", "Größe\n"), write("google.de", "Maß\n")]
    app.page.locator("input[type=file]").nth(1).set_input_files(translations)
    app.sees("2 segments were read")
    app.page.get_by_role("button", name="Remove a.fr").click()
    app.settle().upload(write("b.en", "Size\n")).sees("2 segments were read")
    app.sees("Größe")


def test_a_table_with_unnamed_translations_is_asked_about(app, write):
    table = "key,source,deepl,ours,note\nhouse,A house.,Ein Haus.,x,A building\n"
    app.open("new_run").upload(write("a.csv", table)).sees("Do any of these hold one?")
    app.page.get_by_test_id("stMultiSelect").get_by_role("combobox").click()
    app.click("deepl", role="option").page.keyboard.press("Escape")
    app.click("Judge this column").sees("not judged: ours.")
    app.click("Forget my choices").click("Judge the model's own").sees("1 segment was read")
