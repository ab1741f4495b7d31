"""The peer for crawling.py: follows every link, one request at a time to a host, and stores nothing."""

import sys

from scrapy.crawler import CrawlerProcess
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule


class EveryLink(CrawlSpider):
    name = "every-link"
    rules = (Rule(LinkExtractor(), follow=True),)


if __name__ == "__main__":
    requests, *seeds = sys.argv[1:]
    settings = {
        "CONCURRENT_REQUESTS_PER_DOMAIN": 1,
        "DOWNLOAD_DELAY": 0,
        "ROBOTSTXT_OBEY": True,
        "DOWNLOAD_TIMEOUT": 30,
        "DOWNLOAD_MAXSIZE": 10 * 2**20,
        "CLOSESPIDER_PAGECOUNT": int(requests),
        # What Scrapy's manual advises for broad crawls.
        "CONCURRENT_REQUESTS": 100,
        "SCHEDULER_PRIORITY_QUEUE": "scrapy.pqueues.DownloaderAwarePriorityQueue",
        "COOKIES_ENABLED": False,
        "RETRY_ENABLED": False,
        "TELNETCONSOLE_ENABLED": False,
        "LOG_LEVEL": "CRITICAL",
    }
    process = CrawlerProcess(settings)
    process.crawl(EveryLink, start_urls=seeds)
    process.start()
