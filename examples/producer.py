"""Send posts to claimstream with a plain Kafka client: each line of standard input becomes one.

pip install confluent-kafka
echo "Kingfisher Bridge is closed #AverlyFlood" | python producer.py --broker 127.0.0.1:9092 --author ana
"""

import argparse
import json
import sys
import uuid
from datetime import UTC, datetime

from confluent_kafka import KafkaError, Message, Producer


def main() -> None:
    parser = argparse.ArgumentParser(description="Send each line of standard input as a post.")
    parser.add_argument("--broker", default="127.0.0.1:9092")
    parser.add_argument("--prefix", default="claimstream")
    parser.add_argument("--author")
    args = parser.parse_args()

    failures: list[KafkaError] = []

    def report(error: KafkaError | None, _: Message) -> None:
        if error:
            failures.append(error)

    producer = Producer({"bootstrap.servers": args.broker, "enable.idempotence": True, "delivery.timeout.ms": 30_000})
    for text in filter(None, map(str.strip, sys.stdin)):
        # Only id and text are needed. A tweet can also be sent just as X's API gave it.
        post_id = uuid.uuid4().hex
        post = {"id": post_id, "text": text, "author_id": args.author, "created_at": datetime.now(UTC).isoformat()}
        while len(producer) > 10_000:
            producer.poll(0.1)
        producer.produce(f"{args.prefix}.tweets", json.dumps(post), key=post_id, on_delivery=report)
    producer.flush()
    if failures:
        sys.exit(f"{len(failures)} posts were not sent: {failures[0].str()}")


if __name__ == "__main__":
    main()
