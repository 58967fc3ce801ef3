"""Speed and memory, each as a ratio to a peer in the same run. See docs/performance.md."""
