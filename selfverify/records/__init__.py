"""From files, tables and chats to typed records."""
