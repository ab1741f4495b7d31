"""Reading news: lists, boards, feeds and articles. Bytes in, records out; no network and no database."""

from geosearch.news.reader import read_article, read_list
from geosearch.news.records import ArticlePage, Item, ItemList, Selectors

__all__ = ["ArticlePage", "Item", "ItemList", "Selectors", "read_article", "read_list"]
