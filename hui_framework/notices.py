"""Things that a user should be told. Logging shows warnings on standard error by default."""

import logging

log = logging.getLogger("hui")
notice = log.warning
