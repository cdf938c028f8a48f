import re

from playwright.sync_api import expect

from tempomix.experiment.example import as_tables
from tempomix.stats.simulation.counts import realistic_experiment
from tests.support.browser import accessibility_faults

UNTIMED = "id,a,b,c,<b>d\nx,1,2,3,4\ny,5,6,7,9\n"


def choose(page, files):
    page.get_by_label("Files", exact=True).set_input_files(
        [{"name": n, "mimeType": "text/csv", "buffer": text.encode()} for n, text in files.items()]
    )


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def paste(page, label, text):
    page.get_by_label(label, exact=True).focus()
    page.evaluate("(text) => navigator.clipboard.writeText(text)", text)
    page.keyboard.press("ControlOrMeta+v")


def expect_column(page, header, values):
    cells = page.get_by_label(re.compile(f"^{header} of "))
    for index, value in enumerate(values):
        expect(cells.nth(index)).to_have_value(value)


def test_a_refused_file_can_be_mended_without_losing_the_sheet(page, server, expected_errors):
    expected_errors.append("status of 422")
    page.goto(server.url)
    assert accessibility_faults(page) == []
    choose(page, {"m.csv": "id,a,b\nx,1,2\ny,3,oops", "s.csv": "sample,time\nb,6\na,0"})
    expect(page.get_by_role("alert")).to_contain_text('m.csv, line 3, column "b"')
    transfer = page.evaluate_handle("""() => {
        const transfer = new DataTransfer();
        transfer.items.add(new File(["id,a,b\\nx,1,2\\ny,3,4"], "mended.csv"));
        return transfer;
    }""")
    page.dispatch_event("main", "drop", {"dataTransfer": transfer})
    expect_column(page, "Time", ["0", "6"])


def test_a_folder_of_per_sample_files(page, server, tmp_path):
    for time in (0, 8):
        (tmp_path / f"{time}h").mkdir()
        (tmp_path / f"{time}h/quant.sf").write_text("Name\tTPM\tNumReads\nt1\t1\t5.2\nt2\t1\t7")
    page.goto(server.url)
    page.get_by_label("Folder").set_input_files(tmp_path)
    expect_column(page, "Time", ["0", "8"])


def test_the_sample_table_is_edited_like_a_spreadsheet(page, server, expected_errors):
    expected_errors.append("status of 422")
    page.goto(server.url)
    choose(page, {"m.csv": UNTIMED})
    expect(button(page, "Run")).to_be_disabled()
    assert accessibility_faults(page) == []

    paste(page, "Time of a", "0\twt\r\n30m\r\n1h\r\n2h\r\n")
    expect_column(page, "Time", ["0", "30", "60", "120"])
    page.get_by_label("Condition of a").click()
    button(page, "Fill down").click()
    expect_column(page, "Condition", ["wt"] * 4)
    page.get_by_label("Replicate of b").fill("7")
    page.keyboard.press("Shift+ArrowDown")
    page.keyboard.press("ControlOrMeta+d")
    expect_column(page, "Replicate", ["", "7", "7", ""])
    paste(page, "Batch of a", "c\tlate\na\tearly")
    expect_column(page, "Batch", ["early", "", "late", ""])
    button(page, "Undo").click()
    expect_column(page, "Batch", [""] * 4)
    paste(page, "Batch of a", "c\tlate\n\nz\tearly")
    expect(page.get_by_text('no sample is named "z"')).to_be_visible()
    paste(page, "Batch of a", "late\tspare")
    expect(page.get_by_text('no column for "spare"')).to_be_visible()
    expect_column(page, "Batch", [""] * 4)

    page.get_by_label("Time of <b>d").fill("soon")
    page.keyboard.press("Enter")
    expect(page.get_by_text('"soon" is not a time')).to_be_visible()
    button(page, "Use the counts as they are").click()
    expect(button(page, "Run")).to_be_enabled()
    page.reload()
    expect_column(page, "Time", ["0", "30", "60", "120"])

    paste(page, "Time of a", "Sample\tDay\nb\t1\na\t0\nc\t2\n<b>d\t5")
    expect_column(page, "Time", ["0", "1", "2", "5"])
    expect(page.get_by_label("Unit of time")).to_have_value("day")


def test_a_number_runs_as_it_was_typed_or_is_refused(page, server, expected_errors):
    expected_errors.append("status of 422")
    page.goto(server.url)
    button(page, "Try a simulated example").click()
    button(page, "Settings").click()
    page.get_by_role("tab", name="Fitting").click()
    typed = {
        "Tolerance": "1e-2", "Most iterations": "1e3", "Runs of a start": "2.5",
        "False discovery rate": "0,01", "Least count": "1,000",
    }  # fmt: skip
    for label, text in typed.items():
        page.get_by_label(label).press_sequentially(text)
    expect(page.get_by_text("Write 1000 or 1.000.")).to_be_visible()
    button(page, "Run").click()
    refusal = page.get_by_role("alert").filter(has_text="did not start")
    expect(refusal).to_contain_text(re.compile("min_count: .*runs: "))

    page.get_by_label("Least count").fill("1e2")
    page.get_by_label("Runs of a start").clear()
    button(page, "Run").click()
    page.wait_for_url(re.compile("/analyses/"))
    settings = server.wait(re.findall(r"/analyses/\w+", page.url)[0])["settings"]
    wanted = {"tolerance": 0.01, "max_iterations": 1000, "runs": 5, "fdr": 0.01, "min_count": 100}
    assert {name: settings[name] for name in wanted} == wanted


def test_what_is_chosen_on_the_page_is_what_runs(page, server):
    counts = as_tables(realistic_experiment(2000, 3, times=(0, 2, 12), n_conditions=2, seed=1))[0]
    odd = "treated_2h_rep2"
    counts[odd] = counts[odd].sample(frac=1, random_state=0).to_numpy()
    page.goto(server.url)
    choose(page, {"m.csv": counts.to_csv()})
    button(page, f"Leave out {odd}").click()
    expect(page.get_by_text("No sample looks odd or swapped.")).to_be_visible()
    page.get_by_role("checkbox", name="mutant", exact=True).uncheck()
    expect(page.get_by_text("8 of 18 samples")).to_be_visible()
    page.get_by_label("Least fold change").fill("3")
    expect(page.get_by_role("row", name="Change too small")).to_be_visible()
    paste(page, "Your own gene list", " ".join([*counts.index[:500], "nonesuch"]))
    expect(page.get_by_role("row", name="Not in your list")).to_contain_text("1,500")
    expect(page.get_by_text("1 name not found: nonesuch")).to_be_visible()
    assert accessibility_faults(page) == []

    button(page, "Run").click()
    page.wait_for_url(re.compile("/analyses/"))
    settings = server.wait(re.findall(r"/analyses/\w+", page.url)[0])["settings"]
    assert (settings["leave_out"], settings["conditions"]) == ([odd], ["treated"])
    assert (settings["min_fold_change"], len(settings["genes"])) == (3, 501)
    page.get_by_role("link", name="Run again with changes").click()
    expect(page.get_by_label(f"Use {odd}")).not_to_be_checked()
