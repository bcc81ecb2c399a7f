from urqa.cli.columns import Columns, mapped
from urqa.cli.shell import Input
from urqa.cli.suite_options import AnnotationsFile, Format, Out, Rivals, Seeds, print_built


def command(
    source: Input,
    out: Out,
    seed: Seeds = None,
    rivals: Rivals = None,
    annotations: AnnotationsFile = None,
    format: Format = None,
    column: Columns = None,
) -> None:
    """Write the debiased and adversarial splits, and print the audit."""
    from urqa.building import build
    from urqa.cli.audit_bias import print_audit

    built = build(mapped(source, column), out, seeds=seed, rivals=rivals, annotations=annotations, format=format)
    print_built(built)
    if built.audit:
        print_audit(built.audit)
