"""Which of a cloud's many APIs a host serves, whatever its region."""

import re

AWS_REGION = r"[a-z]{2,4}(?:-[a-z]+)+-\d"
AWS_DOMAIN = r"(?:amazonaws\.com(?:\.cn)?|api\.aws|api\.amazonwebservices\.com\.cn)"

_AWS = re.compile(
    rf"(?:\d{{12}}\.|fips\.|{AWS_REGION}\.)?(.+?)(?:\.dualstack)?(?:\.{AWS_REGION}|\.us-gov)?\.{AWS_DOMAIN}"
)
_AWS_OLD_NAMES = {"queue": "sqs"}
_GOOGLE = re.compile(
    r"([a-z0-9-]+)(?:\.[a-z0-9-]+\.rep)?(?:\.mtls)?\.(?:googleapis\.com|clients6\.google\.com)"
)


def aws_api(host: str) -> str | None:
    """`api.ecr` for api.ecr-fips.us-east-1.amazonaws.com. A customer's own host keeps its extra labels."""
    found = _AWS.fullmatch(host)
    return _AWS_OLD_NAMES.get(found[1], found[1].replace("-fips", "")) if found else None


def google_api(host: str) -> str | None:
    """`aiplatform` for us-central1-aiplatform.googleapis.com, and None for a bucket's host."""
    found = _GOOGLE.fullmatch(host)
    return found[1].rpartition("-")[2] if found else None
