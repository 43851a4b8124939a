"""What is known of this process."""

is_command = False  # set by `dt` itself: no caller's program goes on after the job
