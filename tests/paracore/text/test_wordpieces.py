import tokenizers
from tokenizers import models, pre_tokenizers, processors, trainers

from paracore.text.wordpieces import WordPieces


def test_robertas_words_get_the_subwords_that_they_have_in_running_text():
    text = " the council met"
    tokenizer = tokenizers.Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    trainer = trainers.BpeTrainer(special_tokens=["<s>", "</s>"], show_progress=False)
    tokenizer.train_from_iterator([text], trainer)
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 1), ("<s>", 0))
    assert len(tokenizer.encode("council", add_special_tokens=False).ids) > 1
    found = WordPieces(tokenizer).encode(text.split())
    assert found == {"ids": tokenizer.encode(text).ids, "slots": [1, 2, 3, 4, 5]}
