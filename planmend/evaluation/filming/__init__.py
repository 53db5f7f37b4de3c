"""Pictures and films of any world that draws: given actions, contact sheets, GIF and MP4."""
