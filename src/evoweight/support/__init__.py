"""What every package needs: storage, errors, settings, threads and compiled kernels."""
