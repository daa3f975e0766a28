from maklum_platform.cli.terminal import print_table


def test_columns_align_by_display_width(capsys):
    print_table([("Game", "South", "Seeds"), (1, "ผู้เล่น", 7), (10, "bot", 100)], right_aligned=(0, 2))

    assert capsys.readouterr().out.splitlines() == ["Game  South  Seeds", "   1  ผู้เล่น       7", "  10  bot      100"]


def test_cells_are_not_wrapped_truncated_or_parsed_as_markup(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "20")
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "dumb")
    long_text = "word " * 100 + "end"

    print_table([("[bold]a[/x] :smile: \x1b[2J", long_text)])

    assert capsys.readouterr().out == f"[bold]a[/x] :smile: \\x1b[2J  {long_text}\n"


def test_multiline_cell_stays_in_its_column(capsys):
    print_table([("ok", "Sandbox", "first\n  second")], min_widths=(6, 13))

    assert capsys.readouterr().out.splitlines() == ["ok      Sandbox        first", " " * 25 + "second"]
