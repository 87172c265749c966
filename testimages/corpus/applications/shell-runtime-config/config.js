window.api = "@API_URL@";
