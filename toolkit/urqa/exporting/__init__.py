"""Writing a suite for other tools: tasks for lm-eval and Inspect, and a training mix of chats."""
