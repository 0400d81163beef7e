"""The suites that Linux runs, on Windows' programs. The arguments name them."""

import os
import shutil
import sys
import unittest
from pathlib import Path

BUILD = Path(os.environ["YOKE_WINDOWS_BUILD"])
LEFT_OUT = {
    "Linux's devices, pipes, modes or limits": "test_a_save_keeps_links_and_permissions "
    "test_pipes_carry_npy test_a_full_disk_fails_each_format "
    "test_a_save_that_runs_out_of_room_harms_no_file",
    "signals; test_windows.py has Ctrl+C": "test_a_signal_stops_a_kernel_that_never_ends "
    "test_a_signal_while_saving_leaves_no_draft test_a_signal_while_compiling_leaves_no_temporary_file",
    "names that Windows forbids, or takes for the same": "test_archives test_other_names test_text "
    "test_odd_file_names_stay_text",
    "Python's calls into the library": "test_the_cpu_goes_on_after_a_fault",
    "Linux's loader": "test_an_unlisted_nvidia_driver_is_pointed_out "
    "test_bad_drivers_are_explained_beside_the_good_one "
    "test_without_drivers_the_message_says_what_to_install Symbols Starting",
    "a compiler": "test_printed_c_builds_for_aarch64 test_several_sims_share_one_build "
    "test_opencl_stands_in_for_a_missing_or_failing_compiler test_the_cpu_needs_no_opencl_and_takes_either_compiler "
    "test_each_verb_has_its_own_and_the_examples_run",
}


def suitable(suite):
    for test in suite:
        if isinstance(test, unittest.TestSuite):
            yield from suitable(test)
        elif not set(test.id().split(".")) & set(" ".join(LEFT_OUT.values()).split()):
            yield test


def main():
    driver = BUILD / "wine/drive_c/windows/system32/nvcuda.dll"
    if "test_mocked" in sys.argv:
        shutil.copy(BUILD / "tests/windows/nvcuda.dll", driver)
    try:
        tests = unittest.TestSuite(suitable(unittest.defaultTestLoader.loadTestsFromNames(sys.argv[1:])))
        result = unittest.TextTestRunner().run(tests)
    finally:
        if "test_mocked" in sys.argv:
            driver.unlink()
    return not (result.wasSuccessful() and result.testsRun)


if __name__ == "__main__":
    sys.exit(main())
