"""What the tests of `furrow diagnose` share."""


def without_contention(diagnosis):
    """On a busy machine any run may lack CPUs, and is rightly told so."""
    findings = [each for each in diagnosis["findings"] if each["kind"] != "cpu_contention"]
    return {**diagnosis, "findings": findings}
