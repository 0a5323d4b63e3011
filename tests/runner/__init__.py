# SPDX-License-Identifier: MIT
"""The test runner behind tests/run."""
