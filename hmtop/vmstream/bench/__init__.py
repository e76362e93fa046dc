"""The benchmarks of `hmtop bench` and the Sort tab. `runner` starts a child process, which runs `child`."""
