import gzip
import random

import numpy as np
import pytest

from tests.support.arrays import npy
from tests.support.examples import rows, same, tensor
from tests.support.programs import TOOL, refusal, run, tenwire

CLEAN = 'id,name,score\n1,Ann,1.5\n2,"Bo, Jr",-2\n3,,0.25\n'
EXPECTED = [
    {"id": [1], "name": [b"Ann"], "score": [1.5]},
    {"id": [2], "name": [b"Bo, Jr"], "score": [-2.0]},
    {"id": [3], "score": [0.25]},
]
SEMICOLONS = "id;name;score\n1;Ann;1.5\n2;Bo, Jr;-2\n3;;0.25\n"


def written(text, *flags):
    data = text if isinstance(text, bytes) else text.encode()
    return rows(tenwire("write", "-o", "-", "-", *flags, input=data))


def column(cells, *flags):
    table = written("x,y\n" + "".join(f"{cell},z\n" for cell in cells), *flags)
    return [row.get("x", [None])[0] for row in table]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        SEMICOLONS,
        SEMICOLONS.replace(";", "\t"),
        SEMICOLONS.replace(";", "|"),
        "sep=;\n" + SEMICOLONS,
        "\n \n" + CLEAN.replace("\n", "\n\n,,\n"),
        "Results, 2026\n\n" + CLEAN,
        "Results,,\n# exported today\n" + CLEAN,
        "Results, first quarter, 2026\n\n" + CLEAN,
        "sep=;\nResults\n" + SEMICOLONS,
        CLEAN.replace("\n", '\n""\n'),
        CLEAN.replace("\n", ",\n"),
        'id, name, score\n1, Ann, 1.5\n2, "Bo, Jr", -2\n3, , 0.25\n',
        '"id","name","score"\n"1","Ann","1.5"\n"2","Bo, Jr","-2"\n"3","","0.25"\n',
        gzip.compress(CLEAN[:20].encode(), mtime=0) + gzip.compress(CLEAN[20:].encode(), mtime=0),
    ],
    ids=range(19),
)
def test_every_ordinary_form_gives_the_clean_result(text):
    same(written(text), EXPECTED)


def test_excels_first_line_names_the_delimiter():
    assert written("sep=;\r\na,b;c\r\nx,y;z\r\n") == [{"a,b": [b"x,y"], "c": [b"z"]}]


def test_a_title_may_be_as_wide_as_most_rows():
    text = "Sales,,\nRegion:,North,\nid,qty,note\n1,5,\n2,6,\n3,7,\n4,8,x"
    assert written(text)[::3] == [{"id": [1], "qty": [5]}, {"id": [4], "qty": [8], "note": [b"x"]}]


def test_only_rows_of_empty_cells_are_left_out(tmp_path):
    assert written('label\n1\n""\n\n3') == [{"label": [1]}, {}, {"label": [3]}]
    assert written("sep=;\n1;2\n", "--columns", "a,b") == [{"a": [1], "b": [2]}]
    said = run(TOOL, "write", "-o", tmp_path / "out", "-", input=b"a,b\n1,2\n,\n\n3,4").stderr
    assert b"left out 1 row of empty cells" in said


def test_a_flag_says_what_quotes_and_commas_are_in_tsv():
    text = 'a\tb\n"x\t1\ny"\t2\n'
    assert [row["a"] for row in written(text, "--no-quotes")] == [[b'"x'], [b'y"']]
    assert [row["a"] for row in written(text, "--quotes")] == [[b"x\t1\ny"]]
    assert written("name\nDoe, J\n", "--format", "TSV") == [{"name": [b"Doe, J"]}]


def test_flags_settle_what_is_ambiguous():
    same(written(CLEAN.split("\n", 1)[1], "--columns", "id,name,score"), EXPECTED)
    same(
        written(
            'x,"y\n' + CLEAN.upper().replace("ANN", "Ann").replace("BO, JR", "Bo, Jr"),
            "--header-line",
            2,
            "--columns",
            "id,name,score",
        ),
        EXPECTED,
    )
    same(written(SEMICOLONS.replace(".", ","), "--decimal-comma"), EXPECTED)
    same(written(CLEAN.replace("3,,", "3,NA,"), "--missing", "NA"), EXPECTED)
    same(
        written("a;b,c\n1;2,3\n", "--delimiter", ";", "--type", "b,c=text"),
        [{"a": [1], "b,c": [b"2,3"]}],
    )
    same(written(",2019\n0,5\n", "--header-line", 1), [{"column_1": [0], "2019": [5]}])


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1", "-9223372036854775808"], [1, -(2**63)]),
        (["1", "2.5", "NaN", "-inf", "1e3", ".5"], [1.0, 2.5, float("nan"), -np.inf, 1000.0, 0.5]),
        (["TRUE", "false", ""], [1, 0, None]),
        (["7", "007"], [b"7", b"007"]),
        (["+4930123", "1"], [b"+4930123", b"1"]),
        (["1", "12345678901234567890123"], [b"1", b"12345678901234567890123"]),
        (["1.50", "x"], [b"1.50", b"x"]),
        (["NA", "DE"], [b"NA", b"DE"]),
        (["0x1F", "1_000"], [b"0x1F", b"1_000"]),
        (
            [" the", '5" nail', '"a ""b""\r\nc"', "é"],
            [b" the", b'5" nail', b'a "b"\r\nc', "é".encode()],
        ),
        (["0.1", "16777216.0", "33554432.0"], [float(np.float32(0.1)), 2.0**24, 2.0**25]),
    ],
)
def test_types_are_inferred_without_changing_a_value(cells, expected):
    assert repr(column(cells)) == repr(expected)


@pytest.mark.parametrize("late", ["1", "0.5", "3.0", "007", "x", "1700000001.5", ""])
@pytest.mark.parametrize("early", ["1", ""])
def test_a_late_row_cannot_contradict_a_type(early, late, tmp_path):
    """A file is first written with the types of its first rows, and a pipe is not."""
    text = ("x,y\n" + f"{early},z\n" * 20_000 + f"{late},z\n").encode()
    tenwire("write", "-o", tmp_path / "out", "-", input=text)
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    table = rows((tmp_path / "out").read_bytes())
    same(table[-2:], written(f"x,y\n{early},z\n{late},z\n"))
    same(table[:1], table[-2:-1])


def test_numbers_are_rounded_as_python_rounds_them():
    rng = random.Random(1)
    cells = [
        f"{rng.uniform(-1, 1) * 10 ** rng.randrange(12):.{rng.randrange(12)}f}"
        for _ in range(20_000)
    ]
    stored = [tensor(proto).tobytes() for proto in column(cells, "--type", "x=float64")]
    assert stored == [np.float64(cell).tobytes() for cell in cells]


def test_decimals_that_float32_would_ruin_are_float64():
    cells = ["0.1", "1700000001.25", "1e300"]
    assert [tensor(proto)[()] for proto in column(cells)] == [float(cell) for cell in cells]


def test_a_flag_sets_a_type():
    assert column(["007", "3.0"], "--type", "x=int64") == [7, 3]
    assert column(["1700000001"], "--type", "x=FLOAT32") == [1700000000.0]
    assert column(["1"], "--type", "x=text") == [b"1"]
    assert column(["1"], "--type", "x=skip") == [None]
    assert tensor(column([2**64 - 1], "--type", "x=uint64")[0]) == 2**64 - 1
    assert written(b"x\n\xff\n", "--type", "x=bytes") == [{"x": [b"\xff"]}]


@pytest.mark.parametrize(
    ("text", "flags", "cause"),
    [
        ('a,b\n"x\ny",2\r\n3\n', [], "line 4, column 2: the row has 1 cell, but there are 2"),
        ("a,b\n1,2\n3,4\n5,6,7\n", [], "line 4, column 3: the row has 3 cells"),
        ('a,b\n1,2\n3,"x\n4,5\n', [], "line 3, column 2: a quote is never closed"),
        ('a,b\n1,2\n1,"x"y\n', [], "line 3, column 2: text follows a closing quote"),
        ("a,a\n1,2\n", [], 'line 1, column 2: "a" names two columns'),
        ("cat.jpg,3\ndog.jpg,4\n", [], "--columns"),
        ("text\nhello, world\ngood, bye\n", [], "--header-line"),
        ("a;b,c\nx;y,z\n", [], "--delimiter"),
        ("a;b\n1;2,5\n", [], 'line 2, column "b": "2,5" may be a number'),
        (
            "a,b\n1,2\n3,N/A\n",
            [],
            'line 3, column "b": "N/A" is among numbers; leave it out with --missing',
        ),
        ("a,b\n1,1e999\n", [], 'line 2, column "b": "1e999" is out of the range'),
        ("a,b\n1,1e39\n", ["--type", "b=float32"], "out of the range of float32"),
        ("a,b\n1,2.5\n", ["--type", "b=int64"], 'line 2, column "b": "2.5" is not an integer'),
        ("a,b\n1,300\n", ["--type", "b=uint8"], "out of the range of uint8"),
        ("a,b\n1,2\n", ["--type", "c=int64"], '--type names "c"'),
        (b"a,b\n1,caf\xe9\n", [], 'line 2, column "b": not UTF-8'),
        (CLEAN.encode("utf-16"), [], "UTF-8"),
        (gzip.compress(CLEAN.encode())[:-3], [], "cut short"),
        ("a,b\n1,2\n3,#DIV/0!\n", [], "--missing"),
        (CLEAN * 2, [], "line 5: the header comes again"),
        ("\n", [], "no header"),
        (CLEAN + "\ufeff" + CLEAN, [], "line 5: the header comes again"),
        ("name,score,\nann,,late\nbob,3,ok\ncy,4,ok", [], "--header-line"),
        ("name,city\nr1,ann,NA\nr2,bob,3\nr3,cy,4", [], "--header-line"),
        ("tags\na|b\nc|d\ne|5", [], "--delimiter"),
        ("# made by a, b\nid,val\n1,2\n", [], 'line 2: "id" stands above numbers'),
        ("time,temp\ns,degC\n1,2.5\n", [], "--columns if it has their units"),
        ('text\tlabel\n"Good\t1\nso so\t0\n6 ft 2"\t1\n', [], "--no-quotes"),
        ('text\tlabel\nok\t0\n"Good" film\t1\n', [], "--no-quotes"),
        ("a,b\n9007199254740993,1\nnan,2\n", [], 'leave those out with --missing "nan"'),
        ("a,b\n9223372036854775807,1\n0.5,2\n", [], "would be rounded"),
        (b"a,b\n1,\x9b31m\xe2\x80\xae", ["--type", "b=int64"], r'"\x9b31m\u202e" is not'),
    ],
    ids=range(32),
)
def test_bad_input_gets_one_message_and_no_output(text, flags, cause, tmp_path):
    (tmp_path / "in.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    (line,) = refusal("write", "-o", "out", "in.csv", *flags, cwd=tmp_path).splitlines()
    assert cause in line
    assert "in.csv" in line or "--type names" in line
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]


def test_a_column_can_name_files(tmp_path):
    (tmp_path / "data").mkdir()
    volume = np.arange(200_000, dtype="f4").reshape(2, -1)
    (tmp_path / "data/v.npy").write_bytes(npy(volume))
    (tmp_path / "data/i.jpg").write_bytes(b"\xff\xd8\xff")
    (tmp_path / "data/labels.csv").write_text("volume,image,label\nv.npy,i.jpg,3\nv.npy,,4\n")
    command = ["write", "data/labels.csv", "--type", "volume=file", "--type", "image=file", "-o"]
    first, second = rows(tenwire(*command, "-", cwd=tmp_path))
    assert np.array_equal(tensor(second["volume"][0]), volume)
    assert (first["image"], first["label"], "image" in second) == ([b"\xff\xd8\xff"], [3], False)
    assert "also an input" in refusal(*command, "data/i.jpg", "--force", cwd=tmp_path)
    (tmp_path / "data/i.jpg").unlink()
    assert 'line 2, column "image": data/i.jpg: cannot open' in refusal(
        *command, "out", cwd=tmp_path
    )
    assert "--type COLUMN=file" in refusal("write", "-o", "out", "data", cwd=tmp_path)


def test_a_folder_is_one_table_and_ends_with_a_summary(tmp_path):
    (tmp_path / "in/deep").mkdir(parents=True)
    (tmp_path / "in/a.CSV").write_text("x,t\n1,5\n")
    (tmp_path / "in/deep/b.tsv.gz").write_bytes(gzip.compress(b"t\tx\nfive\t2.5\n"))
    (tmp_path / "in/deep/c.jsonl").write_text('{"x": 3}')
    (tmp_path / "in/._a.csv").write_text("hidden")
    (tmp_path / "in/README").write_text("other")
    (tmp_path / "in/dataset_info.json").write_text('{"rows": 3}')
    (tmp_path / "in/empty.csv").touch()
    lines = run(TOOL, "write", "-o", "out", "in", cwd=tmp_path).stderr.decode().splitlines()
    same(
        rows((tmp_path / "out").read_bytes()),
        [{"x": [1.0], "t": [b"5"]}, {"x": [2.5], "t": [b"five"]}, {"x": [3.0]}],
    )
    assert lines[0] == "tenwire: in: leaving out 2 files of other kinds"
    assert "wrote 3 records (" in lines[1]
    assert "to 1 file, out, in " in lines[1]
    assert "records/s" in lines[1]
    assert lines[2:] == ['tenwire:   t: text, since line 2 has "five"', "tenwire:   x: float32"]


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_the_shortcut_for_plain_lines_agrees_with_libcsv(end):
    choose = random.Random(5).choice
    cells = ["", " x", "y ", "é z", '5" nail', '""', '"a,b"', '"a""b"', '""""', '"two\rlines"']
    lines = ["a,b,c,d"]
    lines += [",".join([f"r{i}", *(choose(cells) for _ in range(3))]) for i in range(30_000)]
    assert written(end.join(lines)) == written("\r".join(lines))  # Which has no plain line.
    last = len(lines) + "".join(lines).count("\r") + 1
    assert f"line {last}," in refusal(
        "write", "-o", "-", "-", input=end.join([*lines, "x", ""]).encode()
    )
