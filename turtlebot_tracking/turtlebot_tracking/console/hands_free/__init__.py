"""Starting and pausing with one button, for somebody who has no hand free for a phone."""
