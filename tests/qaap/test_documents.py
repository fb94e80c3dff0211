import io
import zipfile
from pathlib import Path

import pytest
from pypdf import PdfWriter

from conftest import write
from selfverify import InputError
from selfverify.language.dates.document_date import document_date
from selfverify.qaap.sources.documents import load_documents

FEE = "The mooring fee at Orrin Quay is 46 euros."


def text_of(name, content):
    return "\n".join(passage.text for passage in load_documents([write(name, content)]).passages)


def pdf(*pages, **encryption):
    from pypdf.generic import ContentStream, DictionaryObject, NameObject

    def named(**entries):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

    writer, output = PdfWriter(), io.BytesIO()
    font = named(Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    for text in pages:
        page, content = writer.add_blank_page(600, 800), ContentStream(None, writer)
        content.set_data(f"BT /F1 12 Tf 50 700 Td ({text}) Tj ET".encode())
        page[NameObject("/Resources")] = named(Font=named(F1=font))
        page.replace_contents(content)
    if encryption:
        writer.encrypt(owner_password="owner", **encryption)
    writer.write(output)
    return output.getvalue()


def docx(*blocks):
    def paragraph(text):
        return f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>"

    def table(rows):
        cells = ("".join(f"<w:tc>{paragraph(cell)}</w:tc>" for cell in row) for row in rows)
        return f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"

    body = "".join(paragraph(block) if isinstance(block, str) else table(block) for block in blocks)
    output, space = io.BytesIO(), "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    with zipfile.ZipFile(output, "w") as archive:
        archive.writestr("word/document.xml", f'<w:document xmlns:w="{space}"><w:body>{body}</w:body></w:document>')
    return output.getvalue()


def test_word_documents_keep_their_tables_and_date():
    content = docx("Effective 1 April 2020", [["Chair", "From", "To"], ["Ana Rell", "1990", "1998"]])
    (passage,) = load_documents([write("a.docx", content)]).passages
    assert "Chair: Ana Rell; From: 1990; To: 1998" in passage.text and passage.meta["date"] == "2020-04-01"


def test_a_csv_row_names_its_columns_and_a_title_is_kept():
    content = "\ufeffHalden Group;;\r\nLast updated: 1 March 2024;;\r\nDate;Chair;Note\r\n1990-01-01;Ana Rell;\r\n"
    (passage,) = load_documents([write("a.csv", content)]).passages
    assert passage.text == "Halden Group\nLast updated: 1 March 2024\nDate: 1990-01-01; Chair: Ana Rell"
    assert passage.meta["date"] == "2024-03-01"


def test_a_bad_csv_row_is_named_and_the_rest_are_read():
    found = load_documents([write("a.csv", "chair,from\nAna,1990\nTom,Ayre,1999\nIlse,2011\n")])
    assert "Ilse" in found.passages[0].text and "a.csv:3" in found.problems[0]


@pytest.mark.parametrize("algorithm", ["AES-128", "AES-256"])
def test_a_pdf_that_is_encrypted_with_no_password(algorithm):
    assert text_of("a.pdf", pdf(FEE, user_password="", algorithm=algorithm)) == FEE


def test_a_pdf_with_a_password_says_so():
    with pytest.raises(InputError, match="needs a password"):
        text_of("a.pdf", pdf(FEE, user_password="secret", algorithm="AES-128"))


def test_whatever_is_not_read_is_named():
    files = {"a.pdf": pdf(FEE, "", FEE), "b.png": "x", "sub/c.xlsx": "x", ".git/d.txt": "x", "e.txt": "", "f.docx": "x"}
    for name, content in files.items():
        write(f"docs/{name}", content)
    Path("docs/loop").symlink_to(".")
    found = load_documents(["docs"])
    assert [passage.meta["page"] for passage in found.passages] == [1, 3]
    assert [problem.split(":")[0] for problem in found.problems] == ["docs/f.docx"]
    named = {notice.split(":")[0].removeprefix("docs/"): notice for notice in found.notices}
    assert named.keys() == {"a.pdf", "b.png", "sub/c.xlsx", ".git", "e.txt", "loop"} and "page 2" in named["a.pdf"]


@pytest.mark.parametrize(
    "hidden",
    [
        '<p style="display: none">X</p>',
        '<p style="color:red; DISPLAY : None !important">X</p>',
        '<div style="visibility:hidden"><b>X</b></div>',
        "<style>/* old */ .a, #b { display: none }</style><p class=a>X</p>",
        "<p hidden>X</p><!-- X --><del>X</del>",
    ],
)
def test_hidden_html_stays_out(hidden):
    printing = "<style>@media print { p { display: none } } p::after { display: none }</style>"
    assert text_of("a.html", f"{printing}{hidden}<p>{FEE}</p>") == FEE


def test_what_another_rule_shows_again_stays_in():
    css = "<style>.tab { display: none } .tab.open { display: block }</style>"
    assert text_of("a.html", f"{css}<p class=tab>X</p><p class='tab open'>{FEE}</p>") == FEE


def test_an_infobox_with_no_start():
    html = "<table><tr><th colspan=2>Chair</th></tr><tr><th>In office</th><td>–2005</td></tr></table>"
    assert text_of("a.html", html) == "Chair: In office: until 2005"


@pytest.mark.parametrize(
    "head",
    [
        *("Last updated: 1 March 2024", "Effective 1 March 2024", "effective: 2024-03-01", "Published March 1, 2024"),
        *("**Last Updated:** March 1st, 2024", "*Revised on 1 Mar 2024*", "Valid from 1 March 2024 to 1 May 2025"),
        *("---\ntitle: Fees\ndate: '2024-03-01'\n---", "+++\nlastmod = 2024-03-01T09:00:00Z\n+++", "1 March 2024"),
        *("# Tariff (effective 1 March 2024)", "This tariff takes effect on 1 March 2024.", "As of 1 March 2024"),
        *("| Effective date | 1 March 2024 |", "Date of issue: 1 March 2024", "last_modified_at: 2024-03-01"),
        *("Published: 1 May 2020 | Updated: 1 March 2024", "Updated 9 June 2024\nIn force from 1 March 2024"),
        *("Version 2.1 – 1 March 2024", "Posted on Friday, 1 March 2024 by Ana", "Effective date\n1 March 2024"),
        *("Last modified: Fri, 01 Mar 2024 10:00:00 GMT", "Orrin Quay tariff effective 1 March 2024"),
        *("The fees below apply from 1 March 2024.", "Version: 3 (1 March 2024)", "As amended on 1 March 2024"),
        *("Updated: 1 March 2024\nNext review date: 1 March 2026", "Text.\n" * 50 + "Page last updated 1 March 2024"),
    ],
)
def test_the_date_that_a_document_gives_itself(head):
    assert document_date(f"{head}\n\n{FEE}").date == "2024-03-01"


@pytest.mark.parametrize(
    "head",
    [
        "Published in 1954, the novel sold well.",
        "The quay was updated in 2020.",
        "Date of birth: 1 March 1970",
        "Valid until 1 March 2024",
        "Date: 1 May 2020\nFlood.\nDate: 1 March 2024\nFire.",
        "# 1998",
    ],
)
def test_other_dates_do_not_date_a_document(head):
    assert document_date(f"{head}\n\n{FEE}") is None


@pytest.mark.parametrize(
    "tag",
    [
        '<meta property="article:modified_time" content="2024-03-01T09:00:00+01:00">',
        '<meta name="DC.date" content="2024-03-01">',
        '<script type="application/ld+json">{"datePublished": "2020-01-01", "dateModified": "2024-03-01"}</script>',
    ],
)
def test_a_pages_date_for_machines(tag):
    (passage,) = load_documents([write("a.html", f"<head>{tag}</head><p>{FEE}</p>")]).passages
    assert (passage.text, passage.meta["date"]) == (FEE, "2024-03-01")


def test_an_ambiguous_document_date_gives_its_year_and_a_notice():
    found = load_documents([write("a.md", f"Last updated: 03/04/2024\n\n{FEE}")])
    assert found.passages[0].meta["date"] == "2024" and "ambiguous" in found.notices[0]
