"""What users rely on when `read_table` and `read_columns` read their files."""

import re
import subprocess
import sys
import zipfile
from datetime import datetime, time

import numpy as np
import openpyxl
import pandas as pd
import pytest

from course_lib import read_columns, read_table

ROWS = [[2000.5 + 37 * row, row / 8 - 1, row % 3] for row in range(300)]
BODY = "".join(f"{a},{b},{c}\n" for a, b, c in ROWS)
CLEAN = "size,yield,model\n" + BODY


@pytest.fixture
def read(tmp_path):
    def read(content, numbers=("x", "y"), labels=(), **options):
        path = tmp_path / "data.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode("utf-8"))
        return read_columns(path, numbers, labels, **options)

    return read


@pytest.fixture
def table(tmp_path):
    def table(content, *columns, **options):
        path = tmp_path / "data.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode("utf-8"))
        return read_table(path, columns, **options)

    return table


def workbook(folder, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(folder / "book.xlsx")
    return folder / "book.xlsx"


@pytest.mark.parametrize(
    ("written", "number"),
    [
        ("12%", 0.12),
        ("-12.5 %", -0.125),
        ("12,5%", 0.125),
        ("1,234.5", 1234.5),
        ("1.234,5", 1234.5),
        ("1,234,567", 1234567),
        ("1 234,5", 1234.5),
        ("1'234.5", 1234.5),
        ("0,125", 0.125),
        ("1.234", 1.234),
        ("$5", 5),
        ("1,5E-3", 0.0015),
        ("-$5", -5),
        ("5,50 €", 5.5),
        ("−3", -3),
        ("１２．５", 12.5),
        ("12,34,567", 1234567),
        ("(65.13)", -65.13),
        ("($1,065.13)", -1065.13),
        ("$ (65.13)", -65.13),
        ("65.13-", -65.13),
        ("TRUE", 1),
        ("false", 0),
    ],
)
def test_numbers_as_people_write_them(read, written, number):
    assert read(f"x\ty\n{written}\t7\n")["x"].tolist() == pytest.approx([number], rel=1e-12)


def test_numbers_with_typographic_signs_and_spaces(tmp_path):
    path = workbook(tmp_path, Data=[["x"], ["−3"], ["5,50 €"], ["1\u00a0234,5"]])
    assert read_columns(path, ["x"])["x"].tolist() == [-3, 5.5, 1234.5]


@pytest.mark.parametrize(
    "written",
    ["many", "yes", "1_000", "inf", "1e999", "12%%", "1,23,4", "%", "10²", "1½", "5$5", "-5-"],
)
def test_what_is_not_a_number_is_named_with_its_line(read, written):
    with pytest.raises(ValueError, match=re.escape(f"line 4, column 'y': '{written}'")):
        read(f"x\ty\n1\t2\n\n3\t{written}\n5\t6\n")


@pytest.mark.parametrize(("first", "second"), [("1,5", "2,5"), ("1.5", "2.5")])
def test_the_line_that_is_blamed_is_the_one_that_fits_neither_mark(read, first, second):
    with pytest.raises(ValueError, match="line 4, column 'x': 'oops'"):
        read(f"x;y\n{first};1\n{second};2\noops;3\n")


@pytest.mark.parametrize(
    ("content", "with_point", "with_comma"),
    [
        ("x;y\n5;2\n1.250;3\n", 1.25, 1250),
        ("x;y\n5;2\n1,250;3\n", 1250, 1.25),
        ("x\ty\n5\t2\n1,250\t3\n", 1250, 1.25),
    ],
)
def test_an_ambiguous_mark_is_asked_about_and_not_guessed(read, content, with_point, with_comma):
    with pytest.raises(ValueError, match=r"line 3, column 'x'.*--decimal"):
        read(content)
    assert read(content, decimal=".")["x"].tolist() == [5, with_point]
    assert read(content, decimal=",")["x"].tolist() == [5, with_comma]


@pytest.mark.parametrize("separator", [",", "\t", "|"])
def test_a_point_is_a_decimal_point_unless_there_are_semicolons(read, separator):
    assert read("x,y\n1.250,3\n".replace(",", separator))["x"].tolist() == [1.25]


def test_one_column_settles_the_mark_for_the_others(read):
    assert read("x;y\n1.250;0,5\n")["x"].tolist() == [1250]
    with pytest.raises(ValueError, match="line 2"):
        read("x;y\n1.5;0,5\n")


@pytest.mark.parametrize("gap", ["", " ", "NA", "n/a", "NaN", "null", "-", "?", "#DIV/0!"])
def test_a_row_with_a_gap_is_dropped_from_every_column(read, gap):
    table = read(f"x;y;unused\n1;2;{gap}\n3;{gap};0\n5;6;0\n")
    assert (table["x"].tolist(), table["y"].tolist(), table.dropped) == ([1, 5], [2, 6], 1)
    assert table.notes == ("Dropped 1 of 3 rows with missing values (1 in 'y').",)


def test_a_short_row_has_gaps_and_a_long_one_is_refused(read):
    assert read("x,y\n1,2\n3\n").dropped == 1
    assert read("x,y,z\n1,2,0\n3\n", ["x", "z"]).dropped == 1
    assert read("x,y\n1,2, ,\n")["y"].tolist() == [2]
    with pytest.raises(ValueError, match="line 3 has 3 fields"):
        read("x,y\n1,2\n3,4,5\n")


@pytest.mark.parametrize("closing", ["", "Total,2\n"])
def test_a_file_with_no_complete_row_says_where_the_gaps_are(read, closing):
    with pytest.raises(ValueError, match=r"no row is complete.*1 in 'x', 1 in 'y'"):
        read("x,y\n1,\n,2\n" + closing)


def test_labels_match_whatever_their_case_and_spacing(read):
    table = read("x,y,site\n1,2,Old  Town\n3,4,old town\n5,6,\n7,8\n9,0,Port\n", labels=["site"])
    first, second, third = table["site"]
    assert first == second != third
    assert (table["x"].tolist(), table.dropped) == ([1, 3, 9], 2)


def test_a_column_that_is_also_a_label_stays_numeric(read):
    assert read("x,y\n1,2\n", labels=["x"])["x"].tolist() == [1]


def test_blank_rows_comments_and_repeated_headers_are_not_data(read):
    table = read("x,y\n1,2\n\n , \n# the second day\nx,y\n3,4\n")
    assert (table["y"].tolist(), table.dropped, table.notes) == ([2, 4], 0, ())


def test_a_row_that_only_looks_like_a_comment_or_a_total_is_data(read):
    assert read("name,x\n#1,5\nSummer,6\n", ["x"])["x"].tolist() == [5, 6]


@pytest.mark.parametrize("closing", [["Total"], ["Grand total:", "MEAN", "sum"]])
def test_closing_totals_are_left_out_and_reported(read, closing):
    table = read("name,x,y\na,1,2\nb,3,4\n" + "".join(f"{word},9,9\n" for word in closing))
    assert table["x"].tolist() == [1, 3]
    assert len(table.notes) == len(closing)
    assert any("line 4" in note for note in table.notes)


@pytest.mark.parametrize(
    "names", [["Subtotal", "b"], ["Subtotal", "b", "c", "d", "Sum", "e", "Total"]]
)
def test_a_total_among_the_data_is_refused(read, names):
    with pytest.raises(ValueError, match="line 3 looks like a total"):
        read("name,x,y\na,1,2\n" + "".join(f"{name},3,4\n" for name in names))


def test_a_long_file_with_a_total(read):
    assert len(read("name,x,y\n" + "a,1,2\n" * 1000 + "Total,9,9\n")["x"]) == 1000


def test_the_limit_on_rows(read):
    assert len(read("x,y\n" + "1,2\n" * 3, max_rows=3)["x"]) == 3
    with pytest.raises(ValueError, match="more than 3 rows"):
        read("x,y\n" + "1,2\n" * 4, max_rows=3)


def test_the_limit_on_size(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(200_000_001)
    with pytest.raises(ValueError, match="limit of 200 MB"):
        read_columns(tmp_path / "huge.csv", ["x"])


def test_the_header_is_found_within_the_first_hundred_rows(read):
    assert read("A note\n" * 99 + "x,y\n1,2\n")["y"].tolist() == [2]
    with pytest.raises(ValueError, match="no column"):
        read("A note\n" * 100 + "x,y\n1,2\n")


def test_an_exact_name_wins_over_one_in_another_case(read):
    assert read("T,t,u\n1,2,3\n", ["t"])["t"].tolist() == [2]
    assert read("a,Dry  Mass,z\n1,2,3\n", ["dry mass"])["dry mass"].tolist() == [2]
    with pytest.raises(ValueError, match="2 columns are called 'mass'"):
        read("Mass,MASS\n1,2\n", ["mass"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Harvest\nx;;z\n1;2;3\n", "no column 'y'; its columns are 'x', 'z'$"),
        ("Harvest\nu;v\na;b\n", "no column 'x' or 'y'; its columns are 'u', 'v'$"),
        ("a,b,c\nx,z\n", "no column 'y'; its columns are 'x', 'z'$"),
        ("u\n1\n", "its columns are 'u'$"),
        ("1,2\n3,4\n", "no header"),
    ],
)
def test_a_missing_column_is_named_beside_those_that_are_there(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


def test_quoted_values_may_follow_a_space(read):
    assert read('x, y\n1, "1,234.5"\n')["y"].tolist() == [1234.5]


def test_what_is_not_a_table_is_refused(read):
    with pytest.raises(ValueError, match="neither text nor"):
        read(bytes(range(256)) * 4)
    with pytest.raises(ValueError, match="xlsx workbook"):
        read(b"PK\x03\x04 cut short")
    with pytest.raises(ValueError, match="quotation mark"):
        read('x,y\n1,"2\n' + "3,4\n" * 40_000)


def test_a_workbook_with_gaps_text_and_remarks_beside_the_table(tmp_path):
    rows = [["x", None, "y"], [1, None, "12%", "checked"], [], [2, None, None], [3.5, None, True]]
    table = read_columns(workbook(tmp_path, Data=rows), ["x", "y"])
    assert (table["x"].tolist(), table["y"].tolist(), table.dropped) == ([1, 3.5], [0.12, 1], 1)


def test_a_formula_is_read_as_its_saved_value(tmp_path):
    original = workbook(tmp_path, Data=[["x"], ["=2+3"]])
    with zipfile.ZipFile(original) as source, zipfile.ZipFile(tmp_path / "run.xlsx", "w") as run:
        for name in source.namelist():
            content = source.read(name).replace(b"<v />", b"<v></v>").replace(b"<v/>", b"<v></v>")
            run.writestr(name, content.replace(b"<v></v>", b"<v>5</v>"))
    assert read_columns(tmp_path / "run.xlsx", ["x"])["x"].tolist() == [5]


def test_a_sheet_is_chosen_by_name(tmp_path):
    path = workbook(tmp_path, April=[["x"], [4]], June=[["x"], [6]], May=[["y"], [5]])
    assert read_columns(path, ["x"], sheet="june")["x"].tolist() == [6]
    with pytest.raises(ValueError, match="'April', 'June' all have these columns"):
        read_columns(path, ["x"])
    with pytest.raises(ValueError, match="no sheet 'July'"):
        read_columns(path, ["x"], sheet="July")


SAVED = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "UTF-16": CLEAN.encode("utf-16"),
    "blank rows": CLEAN.replace("\n", "\n\n,,\n", 9),
    "title": "Harvest, by size\n\n" + CLEAN,
    "case and spaces": " SIZE , Yield,model\n" + BODY,
    "thousands": "size,yield,model\n" + "".join(f'"{a:,}",{b},{c}\n' for a, b, c in ROWS),
}


@pytest.mark.parametrize("names", [(), ("size", "yield")])
@pytest.mark.parametrize("form", SAVED)
def test_files_as_people_save_them(table, form, names):
    frame = table(SAVED[form], *names)
    assert frame.to_numpy().tolist() == ROWS
    assert [name.lower() for name in frame] == ["size", "yield", "model"]
    assert frame.attrs == {"notes": (), "left_out": {}}


@pytest.mark.parametrize("names", [(), ("Size", "yield")])
def test_a_workbook_with_a_cover_sheet_and_a_total(tmp_path, names):
    rows = [["Harvest"], [], ["plot", "Size", "yield "], [7, 1.5, 2], [8, 3, 4], ["Total", 9, 9]]
    frame = read_table(workbook(tmp_path, Cover=[["Read me"]], Data=rows), names)
    assert frame.to_dict() == {"plot": {4: 7, 5: 8}, "Size": {4: 1.5, 5: 3}, "yield": {4: 2, 5: 4}}
    assert frame.attrs["notes"] == ("Left out line 6, which is a total or an average.",)
    with pytest.raises(ValueError, match="--sheet"):
        read_table(workbook(tmp_path, Data=rows, Copy=rows), names)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.replace("size", "area"), "its columns are 'area', 'yield', 'model'"),
        (CLEAN.replace("model", "size"), "2 columns are called 'size'"),
        (CLEAN + "12,many,3\n", "line 302, column 'yield': 'many'"),
        (CLEAN + "1,5,2,5,3\n", "line 302 has 5 fields"),
        ("size;yield\n" + "1,234;5\n" * 50, "could be 1234 or 1.234"),
        ("size,yield\n", "no rows"),
        ("", "no header"),
    ],
    ids=range(7),
)
def test_bad_files_name_their_cause(table, content, cause):
    with pytest.raises(ValueError, match=cause):
        table(content, "size", "yield")


def cells(column):
    return [None if pd.isna(cell) else cell for cell in column]


@pytest.mark.parametrize("form", ["csv", "xlsx"])
def test_every_column_gets_its_type_and_no_row_is_dropped(table, tmp_path, form):
    rows = [
        ["site", "day", "mass", "wet", "nothing"],
        ["NA", datetime(2024, 1, 5), 3, True, ""],
        ["None", "", "NA", False, ""],
        [],
        ["", datetime(2024, 2, 1, 6, 30), 1.5, "", ""],
        ["", "", "n/a", "", ""],
    ]
    text = "\n".join(",".join(map(str, row)) for row in rows)
    frame = table(text) if form == "csv" else read_table(workbook(tmp_path, Data=rows))
    assert (frame.index.name, frame.index.tolist()) == ("line", [2, 3, 5, 6])
    assert [dtype.kind for dtype in frame.dtypes] == list("OMfff")
    assert cells(frame["site"]) == ["NA", "None", None, None]
    assert cells(frame["day"]) == [datetime(2024, 1, 5), None, datetime(2024, 2, 1, 6, 30), None]
    assert cells(frame["mass"]) == [3, None, 1.5, None]
    assert cells(frame["wet"]) == [1, 0, None, None]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("rows", [0, 3000])
def test_words_survive_each_encoding(table, encoding, rows):
    words = ["año", "é", "Größe", "°C", "µg/m³", "£", "±", "€", "½", "l’été", "São", "$ é", "% ø"]
    for word in words if encoding == "cp1252" else [*words, "−x", "цена", "价格", "😀"]:
        assert list(table(f"{word}\ty\n1\t7\n".encode(encoding), word)) == [word, "y"]
        late = table(("x,y\n" + "a,1\n" * rows + f"{word},2\n").encode(encoding), labels=["x"])
        assert late["x"].iloc[-1] == word


def test_labels_stay_as_written(table, read):
    content = "x,y,Group\n1,2,007\n3,4,NA\n5,6,None\n7,8,\n9,0,1.50\n"
    assert cells(table(content, labels=["group"])["group"]) == ["007", "NA", "None", None, "1.50"]
    assert read(content, labels=["group"])["group"].tolist() == ["007", "na", "none", "1.50"]


def test_a_word_far_down_keeps_the_levels_above_it(table):
    frame = table("x,y\n" + "1,0\nNA,0\n" * 200 + "".join(f"w{i},0\n" for i in range(400)))
    assert frame["x"].iloc[[0, 1, -1]].tolist() == ["1", "NA", "w399"]


def test_numbers_keep_every_digit(table):
    numbers = [*np.random.default_rng(0).normal(size=300).tolist(), 1.2345e-17]
    content = "x,y\n" + "".join(f"{np.format_float_positional(x)},1\n" for x in numbers)
    assert table(content)["x"].tolist() == numbers


@pytest.mark.parametrize(
    "written",
    [
        ("2024-02-01", "2024-12-25"),
        ("2024/2/1", "2024/12/25"),
        ("01/02/2024", "25/12/2024"),
        ("2/1/24", "12/25/24"),
        ("01-02-2024", "25-12-2024"),
        ("01.02.24", "25.12.24"),
        ("1 Feb 2024", "25-Dec-24"),
        ("February 1, 2024", "Dec 25 2024"),
        ("2/1/2024 12:00 AM", "12/25/2024 0:00"),
        ("2024-02-01T01:00+01:00", "2024-12-25T00:00:00Z"),
    ],
)
def test_dates_as_people_write_them(table, written):
    frame = table("day;y\n" + "".join(f"{day};1\n" for day in written))
    assert frame["day"].tolist() == [datetime(2024, 2, 1), datetime(2024, 12, 25)]


def test_a_date_with_points_has_its_day_first_but_a_version_is_text(table):
    frame = table("day,version\n01.02.2024,1.2.10\n")
    assert frame.loc[2].tolist() == [datetime(2024, 2, 1), "1.2.10"]


@pytest.mark.parametrize(
    ("written", "reason"),
    [
        (["1", "2", "oops"], "line 4, column 'x': 'oops' is not a finite number; correct"),
        (["1"] * 300 + ["inf"], "line 302, column 'x': 'inf'"),
        ([*map(str, range(9)), *["lost"] * 9], "line 11, column 'x': 'lost'"),
        (["1", "1.250"], "line 3, column 'x': '1.250' could be 1.25 or 1250; say"),
        (["0.5", "1.5", "2,5"], "line 4, column 'x': '2,5' .* --decimal ','"),
        (["01/01/2024", "01/02/2024"], "line 3, column 'x': '01/02/2024' could .* YYYY-MM-DD"),
        (["13/01/2024", "14/01/2024", "01/15/2024"], "line 4, .* not a date"),
        (["2024-01-01", "2024-02-30"], "line 3, .* not a date"),
        (["2024-01-01", "2024-01-02", "today"], "line 4, column 'x': 'today' is not a date"),
    ],
)
def test_an_unclear_column_stops_only_those_who_name_it(table, written, reason):
    content = "y;x\n" + "".join(f"7;{cell}\n" for cell in written)
    frame = table(content)
    assert list(frame) == ["y"] and len(frame) == len(written)
    assert re.match(reason, frame.attrs["left_out"]["x"])
    with pytest.raises(ValueError, match=reason):
        table(content, "x")
    assert table(content, labels=["x"])["x"].tolist() == written


def test_a_category_may_have_a_level_that_is_a_number(table):
    assert table("x,y\n" + "2,0\nfew,0\nmany,0\n" * 3)["x"].tolist() == ["2", "few", "many"] * 3


def test_a_column_of_lists_does_not_choose_the_decimal_mark(table):
    assert table('x,parts\n1.250,"1,2"\n2.500,"1,2,3"\n')["x"].tolist() == [1.25, 2.5]


def test_repeated_and_unnamed_columns_are_left_out(table):
    frame = table(",x,x,y,\n0,1,2,3,\n")
    assert frame.to_dict("list") == {"y": [3]}
    assert frame.attrs["left_out"] == {
        "column 1": "it has no name in the header",
        "x": "2 columns are called 'x'; rename all but one",
    }


@pytest.mark.parametrize(
    "above",
    ["Harvest\n", "Harvest,,\n,,\n", "Site,North\nYear,2024\n\n", "sep=,\n", '"Two\nlines"\n'],
)
@pytest.mark.parametrize("names", [["farm", "area", "yield"], ["farm", "2023", "2024"]])
def test_the_header_is_found_with_no_names_to_go_by(table, above, names):
    frame = table(above + ",".join(names) + "\na,1,2\nb,3,4\nc,5,6\n")
    assert list(frame) == names
    assert frame.index[0] == above.count("\n") + 2


@pytest.mark.parametrize(
    "content", [",y\na,1\nb,2\n", "n,y,\na,1,wet\nb,2,dry\n", "n,y\n\n\na,1\nb,2\n"]
)
def test_the_first_row_of_data_is_not_taken_for_the_header(table, content):
    assert table(content)["y"].tolist() == [1, 2]


@pytest.mark.parametrize("content", [",2023,2024\na,1,2\nb,3,4\n", ",u,v\na,p,q\nb,r,s\n"])
def test_a_header_may_have_an_empty_corner(table, content):
    assert table(content).index.tolist() == [2, 3]


def test_a_file_of_numbers_alone_has_no_header(table):
    with pytest.raises(ValueError, match="no header"):
        table("1.5,2.5,3\n4.5,5.5,6\n")


def test_a_single_column_may_have_decimal_commas(table):
    assert table("x\n1,5\n2,25\n")["x"].tolist() == [1.5, 2.25]


def test_lines_are_counted_through_a_cell_that_has_several(table):
    frame = table('x,note\n1,"one\n\ntwo"\n2,three\n')
    assert frame["note"].to_dict() == {2: "one\n\ntwo", 5: "three"}


def test_an_unclosed_quotation_mark_is_named_with_its_line(table):
    with pytest.raises(ValueError, match="line 4: a quotation mark is unclosed"):
        table('Harvest\nx,y\n1,2\n3,"4\n5,6\n')


@pytest.mark.parametrize(
    "ratings",
    [["Good", "Average", "Poor"], ["Average", "Good", "Average"], ["Good", "Poor", "Average"]],
)
def test_a_rating_called_average_is_data(table, ratings):
    content = "rating,y\n" + "".join(f"{rating},{2**i}\n" for i, rating in enumerate(ratings))
    frame = table(content)
    assert frame.to_dict("list") == {"rating": ratings, "y": [1, 2, 4]}
    doubt = ("Kept line 4, whose numbers are not the average of those above.",)
    assert frame.attrs["notes"] == (doubt if ratings.index("Average") == 2 else ())


@pytest.mark.parametrize(
    "closing",
    [
        "Average,2.33",
        "Sum,7",
        "Mean,2.3\nSD,1.5",
        "Total,",
        "\nFrom the survey",
        "Source: a survey",
    ],
)
def test_what_closes_a_table_is_left_out_with_a_note(table, closing):
    frame = table(f"name,y\na,1\nb,2\nc,4\n{closing}\n")
    assert frame["y"].tolist() == [1, 2, 4]
    assert frame.attrs["notes"][-1].startswith(f"Left out line {5 + closing.count(chr(10))},")


def test_a_last_row_with_only_a_name_is_data(table):
    assert table("name,y\na,1\nb,\n")["name"].tolist() == ["a", "b"]


def test_a_group_may_be_called_total(table):
    frame = table("firm,y\nTotal,1\nShell,2\nTotal,3\n", labels=["firm"])
    assert frame["y"].tolist() == [1, 2, 3]


def test_a_row_of_units_is_left_out_but_a_row_of_words_is_not(table):
    frame = table("name,x,y\n,kg,-\na,1,2\nb,3,4\n")
    assert frame["x"].tolist() == [1, 3]
    assert frame.attrs["notes"] == ("Left out line 2, which gives units.",)
    with pytest.raises(ValueError, match="line 2, column 'x': 'lost'"):
        table("name,x,y\nc,lost,lost\na,1,2\nb,3,4\n", "x")


def test_a_comment_may_hold_the_separator(table):
    assert table("x,y\n1,2\n# wet, cold, windy\n3,4\n")["y"].to_dict() == {2: 2, 4: 4}


def test_a_table_may_start_anywhere_on_its_sheet(tmp_path):
    rows = [[], [None, "x", "at"], [None, 1, time(6)], [None, 2, time(7)], [None, "Total"]]
    frame = read_table(workbook(tmp_path, Data=rows))
    assert frame.to_dict() == {"x": {3: 1, 4: 2}, "at": {3: "06:00:00", 4: "07:00:00"}}


def test_the_limit_on_rows_holds_for_a_workbook(tmp_path):
    with pytest.raises(ValueError, match="more than 3 rows"):
        read_table(workbook(tmp_path, Data=[["x"], *[[1]] * 2500]), max_rows=3)


def test_wrong_arguments_are_named(table):
    with pytest.raises(ValueError, match="in a list"):
        table(CLEAN, numbers="size")
    with pytest.raises(ValueError, match="decimal must be"):
        table(CLEAN, decimal="comma")


def test_importing_the_library_does_not_import_pandas():
    code = "import sys, course_lib; assert 'pandas' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
