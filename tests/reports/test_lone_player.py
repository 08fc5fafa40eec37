def test_one_player_on_several_ladders_gets_a_report(cli):
    cli.play({"b": "bot/baseline"}, games=["connect_four", "dots_and_boxes_3x3"], matches=2)
    report = cli.report()
    assert [row["player"] for row in report["ratings"] if row["game"] == "overall"] == ["b"]
    assert "overall" not in {finding["game"] for finding in report["findings"]}
