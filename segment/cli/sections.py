"""`--help` with the options grouped by job."""

import click

_SECTIONS = {
    "Saying what to segment": "scribbles boxes points background_points segments method model",
    "Cutting out": "background trim edge",
    "Labelling a data set": "classes truth",
    "Measuring": "find_all examples channels roi spacing axes",
    "Writing": "output folder save only overwrite force colormap",
    "Reading marks": "must_link cannot_link unmarked",
    "Tuning the solver": "appearance full_resolution mu tol",
}


class SectionedCommand(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = (param for param in self.get_params(ctx) if isinstance(param, click.Option))
        records = {option.name: option.get_help_record(ctx) for option in options}
        sections = {
            title: [records.pop(name, None) for name in names.split()]
            for title, names in _SECTIONS.items()
        }
        for title, rows in {**sections, "Running": list(records.values())}.items():
            if shown := [row for row in rows if row]:
                with formatter.section(title):
                    formatter.write_dl(shown)
