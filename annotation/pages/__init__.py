"""The pages. They only read: their forms post to the API. `urls` lists their addresses."""
